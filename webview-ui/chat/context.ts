import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { ChatModel } from './model/chat-model';

export const ChatContext = createContext<ChatModel | undefined>(undefined);

export const useChat = (): ChatModel => useContext(ChatContext)!;
